// Just enough of NVIDIA's libraries to test the search for them. It has one card, on which no image
// loads. Build it twice into one library: with EVERY_NAME, and with DRIVER_VERSION and DEVICES.
#include "../cuda/nvidia.h"

#ifdef EVERY_NAME

#define SUCCEED(library, result, name, parameters) \
  __attribute__((weak)) int name(void) { return 0; }
CUEIG_NVIDIA_FUNCTIONS(SUCCEED)

#else

enum { NO_DEVICE = 100 };

int cuDriverGetVersion(int *version) {
  *version = DRIVER_VERSION;
  return 0;
}

int cudaRuntimeGetVersion(int *version) { return cuDriverGetVersion(version); }

int cudaGetDeviceCount(int *count) {
  *count = DEVICES;
  return DEVICES ? 0 : NO_DEVICE;
}

int cudaLibraryLoadData(void) { return NV_cudaErrorNoKernelImageForDevice; }

const char *cudaGetErrorString(int code) {
  return code == NO_DEVICE ? "no device is detected" : "no kernel image is available";
}

#endif
