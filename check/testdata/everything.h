#define BIAS 100
