.float health;
float LIMIT = 1;
float LIMIT = 2;
vector health;
void() think = {};
void() think = {};
typedef struct { float width; } box_t;
box_t box;

void(entity target) hurt =
{
	target.helath = limit + Target.health;
	later();
	box.widht = 1;
	break;
	case 1:
};

void() later = {};
