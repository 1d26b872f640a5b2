// What differs between Linux, macOS and Windows: shared libraries, locks, threads and precision.
#ifndef CUEIG_BASE_PLATFORM_H
#define CUEIG_BASE_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
typedef struct cueig_mutex {
  void *lock;  // an SRWLOCK
} cueig_mutex;
#define CUEIG_MUTEX_INIT \
  { 0 }
#else
#include <pthread.h>
typedef pthread_mutex_t cueig_mutex;
#define CUEIG_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#endif

void cueig_lock(cueig_mutex *mutex);
void cueig_unlock(cueig_mutex *mutex);

// Opens a shared library by absolute path, or by bare name through the system's search, which never
// includes the working directory. On failure returns NULL and puts the system's reason in `why`.
void *cueig_library_open(const char *path, char *why, size_t capacity);
void cueig_library_close(void *library);

// Stores the address of the function `name` in the function pointer at `slot`, if there is one.
bool cueig_library_bind(void *library, const char *name, void *slot);

bool cueig_path_is_absolute(const char *path);

// The cores that this process may use.
int cueig_cores(void);

// Runs task(context, worker) once for each worker in [0, workers), on threads of their own, and
// waits for them. The last runs on the calling thread. If a thread cannot start, the caller runs
// its task: tasks must not wait for one another.
void cueig_parallel(int workers, void (*task)(void *context, int worker), void *context);

// Sleeps for a moment: a millisecond or less, where the system's clock allows.
void cueig_nap(void);

// Under MinGW, long double, exp, exp2 and pow run on the x87, which has 64 bits on the main thread
// and 53 on the others. Between these two calls they give the same bits on every thread.
uint16_t cueig_widen_precision(void);
void cueig_restore_precision(uint16_t saved);

#endif
