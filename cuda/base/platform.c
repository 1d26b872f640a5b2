#ifndef _WIN32
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier): for sched_getaffinity
#endif

#include "base/platform.h"

#include <stdio.h>
#include <string.h>

enum { MAX_WORKERS = 256 };

typedef struct job {
  void (*task)(void *context, int worker);
  void *context;
  int worker;
} job;

#ifdef _WIN32

#include <windows.h>

typedef HANDLE thread;

void cueig_lock(cueig_mutex *mutex) { AcquireSRWLockExclusive((SRWLOCK *)mutex); }
void cueig_unlock(cueig_mutex *mutex) { ReleaseSRWLockExclusive((SRWLOCK *)mutex); }

bool cueig_path_is_absolute(const char *path) {
  const bool drive = path[0] && path[1] == ':' && (path[2] == '\\' || path[2] == '/');
  return drive || (path[0] == '\\' && path[1] == '\\');
}

static HMODULE open_absolute(const char *path) {
  char full[MAX_PATH];  // with backslashes, as the search flags demand
  const DWORD length = GetFullPathNameA(path, sizeof full, full, NULL);
  if (length == 0 || length >= sizeof full) return NULL;
  return LoadLibraryExA(full, NULL,
                        LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

// Windows searches PATH only together with the working directory, so walk it here.
static HMODULE open_by_name(const char *name) {
  HMODULE library = LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  for (const char *entry = getenv("PATH"); !library && entry && *entry;) {
    const size_t length = strcspn(entry, ";");
    char path[MAX_PATH];
    const int written = snprintf(path, sizeof path, "%.*s\\%s", (int)length, entry, name);
    if (written < MAX_PATH && cueig_path_is_absolute(path)) library = open_absolute(path);
    entry += length + (entry[length] == ';');
  }
  return library;
}

void *cueig_library_open(const char *path, char *why, size_t capacity) {
  HMODULE library = cueig_path_is_absolute(path) ? open_absolute(path) : open_by_name(path);
  if (!library) (void)snprintf(why, capacity, "%s: Windows error %lu", path, GetLastError());
  return library;
}

void cueig_library_close(void *library) { FreeLibrary(library); }

bool cueig_library_bind(void *library, const char *name, void *slot) {
  const FARPROC address = GetProcAddress(library, name);
  if (address) memcpy(slot, &address, sizeof address);
  return address != NULL;
}

void cueig_nap(void) { Sleep(1); }

int cueig_cores(void) { return (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS); }

static DWORD WINAPI run_job(void *argument) {
  const job *j = argument;
  j->task(j->context, j->worker);
  return 0;
}

static bool start(thread *t, job *j) {
  *t = CreateThread(NULL, 0, run_job, j, 0, NULL);
  return *t != NULL;
}

static void join(thread t) {
  WaitForSingleObject(t, INFINITE);
  CloseHandle(t);
}

#else

#include <dlfcn.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

typedef pthread_t thread;

void cueig_lock(cueig_mutex *mutex) { pthread_mutex_lock(mutex); }
void cueig_unlock(cueig_mutex *mutex) { pthread_mutex_unlock(mutex); }

bool cueig_path_is_absolute(const char *path) { return path[0] == '/'; }

void *cueig_library_open(const char *path, char *why, size_t capacity) {
#ifdef __APPLE__
  // Its search includes the working directory.
  if (!cueig_path_is_absolute(path)) {
    (void)snprintf(why, capacity, "%s: not an absolute path", path);
    return NULL;
  }
#endif
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) (void)snprintf(why, capacity, "%s", dlerror());
  return library;
}

void cueig_library_close(void *library) { dlclose(library); }

bool cueig_library_bind(void *library, const char *name, void *slot) {
  void *address = dlsym(library, name);
  if (address) memcpy(slot, &address, sizeof address);
  return address != NULL;
}

void cueig_nap(void) { (void)nanosleep(&(struct timespec){.tv_nsec = 250000}, NULL); }

int cueig_cores(void) {
#ifdef __linux__
  cpu_set_t set;
  if (sched_getaffinity(0, sizeof set, &set) == 0) return CPU_COUNT(&set);
#endif
  const long online = sysconf(_SC_NPROCESSORS_ONLN);
  return online > 0 ? (int)online : 1;
}

static void *run_job(void *argument) {
  const job *j = argument;
  j->task(j->context, j->worker);
  return NULL;
}

#ifdef __APPLE__
// Its threads get 512 KiB of stack unless they ask for what the main thread has.
static bool start(thread *t, job *j) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  (void)pthread_attr_setstacksize(&attributes, 8 << 20);
  const bool started = pthread_create(t, &attributes, run_job, j) == 0;
  (void)pthread_attr_destroy(&attributes);
  return started;
}
#else
static bool start(thread *t, job *j) { return pthread_create(t, NULL, run_job, j) == 0; }
#endif

static void join(thread t) { pthread_join(t, NULL); }

#endif

#if defined(_WIN32) && defined(__x86_64__)

uint16_t cueig_widen_precision(void) {
  enum { X87_64_BITS = 0x300 };
  uint16_t saved;
  __asm__ volatile("fnstcw %0" : "=m"(saved));
  cueig_restore_precision(saved | X87_64_BITS);
  return saved;
}

void cueig_restore_precision(uint16_t saved) {
  __asm__ volatile("fldcw %0" : : "m"(saved) : "memory");
}

#else

uint16_t cueig_widen_precision(void) { return 0; }
void cueig_restore_precision(uint16_t saved) { (void)saved; }

#endif

void cueig_parallel(int workers, void (*task)(void *context, int worker), void *context) {
  thread threads[MAX_WORKERS];
  job jobs[MAX_WORKERS];
  int started = 0;
  for (; started + 1 < workers && started < MAX_WORKERS; started++) {
    jobs[started] = (job){task, context, started};
    if (!start(&threads[started], &jobs[started])) break;
  }
  for (int worker = started; worker < workers; worker++) task(context, worker);
  while (started > 0) join(threads[--started]);
}
