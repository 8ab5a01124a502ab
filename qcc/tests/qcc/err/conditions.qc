#define B
#ifdef A
float speed = 1;
#elifdef B
float speed = 2;
#endif
#ifndef B
#elifndef A
#elif 1
#endif
#elifdef A
#else
#endif
float twice = speed * 2;
#ifdef B
