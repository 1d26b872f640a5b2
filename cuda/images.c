// Takes the images into the object file. The assembler finds images/ on the include path.
#include "images.h"

#ifdef _WIN32
#define READ_ONLY_SECTION ".section .rdata,\"dr\"\n"
#else
#define READ_ONLY_SECTION ".section .rodata\n"
#endif

// clang-format off
#define EMBED(name)                                 \
  __asm__(READ_ONLY_SECTION                         \
          ".balign 16\n"                            \
          "cueig_code_" #name ":\n"                 \
          ".incbin \"images/" #name ".fatbin\"\n"   \
          ".text\n");
// clang-format on

#define DEFINE(name)                              \
  extern const unsigned char cueig_code_##name[]; \
  cueig_image cueig_image_##name = {cueig_code_##name, 0};

// The compiler cannot see these changes of section, so they must all come before its first
// variable.
CUEIG_IMAGES(EMBED)
CUEIG_IMAGES(DEFINE)
