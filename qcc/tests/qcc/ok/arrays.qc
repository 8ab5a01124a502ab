float table[3];
float(float i) item = { return table[i] + table[2]; };
