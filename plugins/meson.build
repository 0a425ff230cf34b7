level_sources = files('cpu/level.c')
cpu_sources = level_sources + files(
  'cpu/affinity.c', 'cpu/backend.c',
  'cpu/check/access.c', 'cpu/check/checker.c', 'cpu/check/meetings.c', 'cpu/check/scopes.c', 'cpu/check/shadow.c', 'cpu/cooperative.c',
  'cpu/debug_file.c', 'cpu/fibers.c', 'cpu/library.c', 'cpu/memory.c', 'cpu/pattern.c', 'cpu/ranks.c', 'cpu/schedule.c',
  'cpu/stack.c', 'cpu/steps.c', 'cpu/worker.c', 'cpu/workers.c', 'user_cache.c',
)
pool_sources = files('pthreads/board.c', 'pthreads/pool.c', 'pthreads/roster.c', 'pthreads/tree.c')
gpu_sources = files('gpu/driver.c', 'gpu/graph.c', 'gpu/launch.c', 'gpu/library.c', 'gpu/memory.c', 'gpu/module.c', 'gpu/stream.c')

hwloc = dependency('hwloc', version: '>=2.1', required: get_option('pthreads'))
# Meson's own search fails on an OpenMP that is newer than it.
has_openmp = cc.has_header('omp.h', args: '-fopenmp', required: get_option('omp'))
openmp = declare_dependency(compile_args: '-fopenmp', link_args: '-fopenmp')

plugin_parts = {}
if get_option('cuda').allowed()
  plugin_parts += {'cuda': {'sources': gpu_sources + files('cuda/vendor.c')}}
endif
if get_option('hip').allowed()
  plugin_parts += {'hip': {'sources': gpu_sources + files('hip/metadata.c', 'hip/vendor.c')}}
endif
if get_option('opencl').allowed()
  plugin_parts += {'opencl': {
    'sources': files(
      'opencl/cache.c', 'opencl/device.c', 'opencl/kernel.c', 'opencl/memory.c', 'opencl/quirks.c', 'opencl/runtime.c', 'opencl/stream.c',
      'opencl/vendors.c', 'user_cache.c', '../src/blob/file.c',
      '../src/quirks/added_barriers.c', '../src/quirks/lone_threads.c', '../src/quirks/own_loops.c', '../src/quirks/repeated_loads.c',
      '../src/quirks/stray_ones.c', '../src/quirks/unlinked_atomics.c',
    ),
  }}
endif
if has_openmp
  plugin_parts += {'omp': {'sources': cpu_sources + files('omp/team.c'), 'dependencies': [openmp]}}
endif
if hwloc.found()
  plugin_parts += {'pthreads': {
    'sources': cpu_sources + pool_sources + files('pthreads/placement.c'),
    'dependencies': [hwloc],
  }}
endif
