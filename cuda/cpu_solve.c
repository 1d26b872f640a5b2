// A solve on the CPU: survey the input, reserve memory, solve each block, select.
//
// The workspace holds each block's vectors, a square matrix at the block's offset, and then the
// scratch memory that the blocks use in turn.
#include <stdlib.h>

#include "cpu.h"
#include "cpu_loop.h"
#include "cpu_method.h"
#include "platform.h"

// A smaller problem or block is solved in about a millisecond, and reports no progress of its own.
enum { SMALLEST_METERED = 128 };

// The part of the progress that the survey is given.
#define SURVEY_SHARE 0.02

static cueig_meter meter_for(int64_t size, cueig_meter meter, double from, double to) {
  return size < SMALLEST_METERED ? cueig_meter_silent() : cueig_meter_part(meter, from, to);
}

static bool wants_vectors(const cueig_problem *problem) {
  return !problem->options.values_only && problem->options.first < problem->options.last;
}

static cueig_status reserve(cueig_cpu *cpu, const cueig_options *options, int64_t bytes,
                            cueig_error *error) {
  bytes += CUEIG_ARENA_ALIGNMENT;
  CUEIG_TRY(cueig_check_limit(options, bytes, error));
  const bool over_limit = options->memory_limit > 0 && cpu->capacity > options->memory_limit;
  if (bytes <= cpu->capacity && !over_limit) return CUEIG_OK;

  // Where the system overcommits, malloc would succeed and the process be killed later.
  const int64_t available = cueig_host_memory();
  if (available > 0 && bytes > available) {
    return cueig_fail_memory(error, "on the host", bytes, available);
  }
  cueig_cpu_trim(cpu);
  cpu->memory = malloc((size_t)bytes);
  if (!cpu->memory) return cueig_fail_memory(error, "on the host", bytes, 0);
  cpu->capacity = bytes;
  cpu->vectors = (char *)cpu->memory + -(uintptr_t)cpu->memory % CUEIG_ARENA_ALIGNMENT;
  return CUEIG_OK;
}

static cueig_status lay_out(cueig_cpu *cpu, const cueig_problem *problem,
                            const cueig_method *method, const cueig_scalar *working,
                            cueig_spectrum *spectrum, cueig_host_arena *scratch,
                            cueig_error *error) {
  const bool vectors = wants_vectors(problem);
  int64_t elements = 0, largest = 0;
  for (int64_t b = 0; b < spectrum->block_count; b++) {
    cueig_block *block = &spectrum->blocks[b];
    block->offset = elements;
    block->ld = block->size;
    if (vectors) elements += block->size * block->size;
    largest = cueig_max(largest, block->size);
  }
  const int64_t kept = cueig_round_up(elements * working->bytes, CUEIG_ARENA_ALIGNMENT);
  const int64_t passing = largest > 1 ? method->scratch_bytes(working, largest, vectors) : 0;
  CUEIG_TRY(reserve(cpu, &problem->options, kept + passing, error));
  cpu->working = working;
  *scratch = (cueig_host_arena){.address = (uintptr_t)(cpu->vectors + kept)};
  return CUEIG_OK;
}

static void solve_one_by_one(const cueig_job *job) {
  cueig_spectrum *spectrum = job->spectrum;
  const int64_t start = job->block->start, i = spectrum->order[start];
  spectrum->values[start] = cueig_input_scaled(job->input, cueig_input_at(job->input, i, i)).re;
  cueig_spectrum_narrow(spectrum, job->input->problem, job->block);
  if (job->vectors) cueig_store(job->working, job->vectors, 0, (cueig_complex){1, 0});
}

static cueig_status solve_blocks(const cueig_cpu *cpu, const cueig_input *input,
                                 const cueig_method *method, cueig_spectrum *spectrum,
                                 cueig_host_arena scratch, cueig_meter meter, cueig_error *error) {
  double done = 0;
  int64_t unreported = 0;  // rows
  for (int64_t b = 0; b < spectrum->block_count; b++) {
    cueig_block *block = &spectrum->blocks[b];
    cueig_job job = {input, spectrum, block, cpu->working, NULL};
    if (wants_vectors(input->problem)) {
      job.vectors = cpu->vectors + block->offset * cpu->working->bytes;
    }
    const double before = done;
    done += cueig_spectrum_share(spectrum, block);
    if (block->size == 1) {
      solve_one_by_one(&job);
    } else {
      CUEIG_TRY(method->solve(&job, scratch, meter_for(block->size, meter, before, done), error));
    }
    unreported += block->size;
    if (unreported < SMALLEST_METERED) continue;
    unreported = 0;
    CUEIG_TRY(cueig_meter_report(meter, done, error));
  }
  return CUEIG_OK;
}

cueig_status cueig_cpu_solve(cueig_cpu *cpu, const cueig_problem *problem, const void *a,
                             cueig_spectrum *spectrum, cueig_meter meter, cueig_info *info,
                             cueig_error *error) {
  cueig_input input = {.problem = problem, .a = a};
  CUEIG_TRY(
      cueig_input_survey(&input, spectrum, meter_for(problem->n, meter, 0, SURVEY_SHARE), error));
  info->real = problem->scalar->is_complex && !input.has_imaginary;
  info->bandwidth = input.bandwidth;

  const cueig_method *method =
      info->algorithm == CUEIG_ALGORITHM_LAPACK ? &cueig_lapack_method : &cueig_builtin_method;
  const cueig_scalar *working =
      cueig_scalar_with(input.has_imaginary, problem->scalar->is_single && method->has_single);
  cueig_host_arena scratch;
  CUEIG_TRY(lay_out(cpu, problem, method, working, spectrum, &scratch, error));
  CUEIG_TRY(solve_blocks(cpu, &input, method, spectrum, scratch,
                         cueig_meter_part(meter, SURVEY_SHARE, 1), error));
  return cueig_spectrum_select(spectrum, problem, error);
}

void cueig_cpu_trim(cueig_cpu *cpu) {
  free(cpu->memory);
  *cpu = (cueig_cpu){0};
}
