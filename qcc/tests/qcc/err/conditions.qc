#if 1 +
#endif
#if defined(A
#elif (1
#endif
#elifdef A
#else
#endif
#define BROKEN 1 @ 2
float broken = BROKEN;
#ifdef B
