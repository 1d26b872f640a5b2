// The second stage, from a band to a tridiagonal matrix. The algorithm is in bulge_chase.cu.
#include "dense/two_stage/steps.h"
#include "kernels/dense/two_stage/images.h"

// A sweep takes a few microseconds, or some tens where float64 is slow. A display's watchdog allows
// a launch two seconds.
enum { MOST_SWEEPS = 16384 };

static cueig_kernel chase = {&cueig_image_bulge_chase, "chase", CUEIG_CHASE_THREADS,
                             .cooperative = true};

static int64_t positions(int64_t rows) { return cueig_ceil_div(rows, CUEIG_BAND); }

// The tickets take up the place of one more.
static int64_t mailbox_bytes(int64_t n, int64_t members) {
  return (1 + members * positions(n)) * CUEIG_MAILBOX_BYTES;
}

cueig_chase_work cueig_chase_take(cueig_arena *arena, cueig_shape shape) {
  cueig_chase_work work;
  work.tickets = cueig_take(arena, mailbox_bytes(shape.n, shape.count), 1);
  work.parked = cueig_take_each(arena, shape, CUEIG_PARKED_ELEMENTS, positions(shape.n)).data;
  return work;
}

// Takes some sweeps down the whole band, by so many fronts at a time.
static void launch_sweeps(cueig_gpu *gpu, const cueig_scalar *scalar, cueig_chase_args args,
                          int64_t fronts, int64_t room) {
  const cueig_stretch sweeps = args.sweeps;
  const int64_t count = positions(args.n - sweeps.first);
  for (int64_t front = sweeps.first; front < sweeps.last + count; front += fronts) {
    args.fronts = (cueig_stretch){(int)front, (int)(front + fronts - 1)};
    args.first_position = (int)cueig_max(front - sweeps.last, 0);
    args.positions = (int)cueig_min(front + fronts - sweeps.first, count) - args.first_position;
    const int64_t blocks = (int64_t)args.members * args.positions;
    if (blocks > room) cueig_gpu_zero(gpu, args.tickets, sizeof *args.tickets);
    cueig_launch(gpu, &chase, scalar, (cueig_grid){cueig_min(blocks, room)}, &args);
  }
}

void cueig_chase_bulges(cueig_gpu *gpu, cueig_view a, const cueig_chase_work *work,
                        bool keep_reflectors) {
  const int64_t n = a.rows, room = cueig_max(cueig_resident_blocks(gpu, &chase, a.scalar, 0), 1);
  cueig_chase_args args = {a.data,
                           a.stride,
                           (int)n,
                           keep_reflectors,
                           (char *)work->tickets + CUEIG_MAILBOX_BYTES,
                           work->parked,
                           .members = (int)a.count,
                           .tickets = work->tickets};
  cueig_gpu_zero(gpu, work->tickets, mailbox_bytes(n, a.count));
  for (int64_t first = 1; first < n && !gpu->status; first = args.sweeps.last + 1) {
    // S sweeps and F fronts span S + F - 1 positions, and take as long as S + F sweeps' halves.
    const bool fits = positions(n - first) <= room;
    const int64_t sweeps = fits ? MOST_SWEEPS : cueig_ceil_div(room, 2);
    args.sweeps = (cueig_stretch){(int)first, (int)cueig_min(first + sweeps, n) - 1};
    launch_sweeps(gpu, a.scalar, args, fits ? sweeps + room : room + 1 - sweeps, room);
  }
}
