// Go's runtime takes its random numbers from this DLL, which Wine 8 lacks.
#include <windows.h>

BOOLEAN WINAPI SystemFunction036(void *data, ULONG bytes);

BOOL WINAPI ProcessPrng(BYTE *data, SIZE_T bytes) { return SystemFunction036(data, (ULONG)bytes); }
