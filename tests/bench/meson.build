# Only the quick parts of the bundle are built by default, since a test runs that.
on_demand = {'build_by_default': false}
bench_kernels = custom_target('kernels.kp.c', input: 'kernels.c', output: ['kernels.kp.c', 'kernels.kp.h'], kwargs: compile_kernels)
barrier_kernels = custom_target('barriers.kp.c', input: 'barriers.c', output: ['barriers.kp.c', 'barriers.kp.h'], kwargs: compile_kernels)
branching_kernels = custom_target('branching.kp.c', input: 'branching.c', output: ['branching.kp.c', 'branching.kp.h'], kwargs: compile_kernels)
idiom_kernels = custom_target('idioms.kp.c', input: 'idioms.c', output: ['idioms.kp.c', 'idioms.kp.h'], kwargs: compile_kernels)
kport_contender = ['contender.c', 'on_device.c', 'with_kport.c', bench_kernels, branching_kernels, idiom_kernels]
on_fibers = custom_target(
  'on_fibers.kp.c',
  input: 'barriers.c',
  output: ['on_fibers.kp.c', 'on_fibers.kp.h'],
  command: compile_kernels['command'] + ['--fibers', '--check', '--targets', 'host'],
  depfile: 'on_fibers.d',
)
fused_kernels = custom_target('fused.kp.c', input: 'fused.c', output: ['fused.kp.c', 'fused.kp.h'], kwargs: compile_kernels + on_demand)
source_folder = '-DKP_SOURCE="@0@"'.format(meson.project_source_root())

algorithms_contender = executable(
  'kport-bench-algorithms', 'contender.c', 'on_device.c', 'with_algorithms.c', fused_kernels,
  dependencies: [kport_algorithms_dep, libm],
  kwargs: on_demand,
)
gpu_bench = [algorithms_contender]
bench = [
  executable('kport-bench', 'main.c', 'report.c', 'rows.c', dependencies: [tool_dep, libm]),
  executable('kport-bench-kport', kport_contender, barrier_kernels, dependencies: [kport_dep, libm]),
  algorithms_contender,
  executable(
    'kport-bench-probe', 'probes.c', bench_kernels, conformance_kernels['numerics'],
    include_directories: include_directories('../../src/selftest'),
    c_args: ['-DKP_KPORTCC="@0@"'.format(kportcc.full_path()), source_folder],
    dependencies: [kport_dep, tool_dep] + system,
  ),
]

foreach name, flags : {'fibers': [], 'checked': ['-DCHECKED']}
  bench += executable(
    'kport-bench-' + name, kport_contender, barrier_kernels[1], on_fibers,
    c_args: flags,
    dependencies: [kport_dep, libm],
    kwargs: on_demand,
  )
endforeach

in_cuda = custom_target('in_cuda.kp.c', input: 'in_cuda.cu', output: ['in_cuda.kp.c', 'in_cuda.kp.h'], kwargs: compile_kernels + on_demand)
bench += executable('kport-bench-dialect', 'contender.c', 'on_device.c', 'with_dialect.c', in_cuda, dependencies: [kport_dep, libm], kwargs: on_demand)

foreach name, source : {'c': 'real/in_c.c', 'cuda': 'real/in_cuda.cu'}
  output = 'real_@0@.kp'.format(name)
  real_contender = executable(
    'kport-bench-real-' + name, 'contender.c', 'on_device.c', 'real/with_kport.c',
    custom_target(output + '.c', input: source, output: [output + '.c', output + '.h'], kwargs: compile_kernels + on_demand),
    c_args: name == 'cuda' ? ['-DIN_CUDA'] : [],
    dependencies: [kport_dep, libm],
    kwargs: on_demand,
  )
  bench += real_contender
  gpu_bench += real_contender
endforeach

if has_eigen
  in_cpp = custom_target(
    'in_cpp.kp.cpp',
    input: 'in_cpp.cpp',
    output: ['in_cpp.kp.cpp', 'in_cpp.kp.h'],
    command: compile_kernels['command'] + eigen_flags + ['-DNDEBUG'],
    depfile: 'in_cpp.d',
  )
  bench += executable(
    'kport-bench-cpp', 'contender.c', 'on_device.c', 'with_cpp.cpp', in_cpp,
    dependencies: [kport_dep, libm],
    override_options: ['cpp_std=c++17'],
    kwargs: on_demand,
  )
endif

tbb = dependency('tbb', required: false)
# The twins are built as a user would build them, whatever compiler and flags kport has. The bundle's must run
# on another CPU.
twins = {
  '': ['-march=native'],
  '-fast': ['-march=native', '-ffast-math'],
  '-portable': host_machine.cpu_family() == 'x86_64' ? ['-march=x86-64-v3'] : [],
}
foreach name, compiler : {'gcc': find_program('gcc', required: false), 'clang': find_program('clang-22', required: false)}
  foreach ending, flags : compiler.found() ? twins : {}
    bench += custom_target(
      'kport-bench-' + name + ending,
      input: ['contender.c', 'host_memory.c', 'with_openmp.c'],
      output: 'kport-bench-' + name + ending,
      build_by_default: ending == '-portable',
      depend_files: ['bodies.h', 'contender.h', 'sizes.h'],
      command: [
        compiler, '-O3', '-fno-math-errno', '-fopenmp', flags, name == 'clang' ? ['-fveclib=libmvec'] : [],
        '-D_GNU_SOURCE', '-Wall', '-Wextra', '@INPUT@', '-o', '@OUTPUT@', '-lm',
      ],
    )
  endforeach
  foreach ending : compiler.found() ? ['', '-portable'] : []
    bench += custom_target(
      'kport-bench-real-' + name + ending,
      input: ['contender.c', 'host_memory.c', 'real/with_openmp.c'],
      output: 'kport-bench-real-' + name + ending,
      depend_files: ['contender.h', 'real/helpers.h', 'real/works.h'],
      command: [
        compiler, '-O3', '-fno-math-errno', '-fopenmp', twins[ending], '-D_GNU_SOURCE', '-Wall', '-Wextra',
        name == 'clang' ? ['-Wno-pass-failed'] : [], '@INPUT@', '-o', '@OUTPUT@', '-lm',
      ],
    )
  endforeach
  if compiler.found() and has_eigen
    bench += custom_target(
      'kport-bench-eigen-' + name,
      input: ['contender.c', 'host_memory.c', 'with_eigen.cpp'],
      output: 'kport-bench-eigen-' + name,
      depend_files: ['contender.h', 'sizes.h', 'kalman.hpp', '../../docs/examples/kalman/track.hpp'],
      command: [
        compiler, '-O3', '-march=native', '-fno-math-errno', '-fopenmp', '-DNDEBUG', '-D_GNU_SOURCE', eigen_flags,
        '@INPUT@', '-o', '@OUTPUT@', '-lstdc++', '-lm',
      ],
    )
  endif
  if compiler.found() and tbb.found()
    bench += custom_target(
      'kport-bench-tbb-' + name,
      input: ['contender.c', 'host_memory.c', 'with_tbb.cpp'],
      output: 'kport-bench-tbb-' + name,
      depend_files: ['bodies.h', 'contender.h', 'sizes.h', 'least.h'],
      command: [
        compiler, '-O3', '-march=native', '-fopenmp-simd', '-D_GNU_SOURCE', '-Wall', '-Wextra', '@INPUT@', '-o', '@OUTPUT@',
        name == 'clang' ? ['-Wno-pass-failed', '-Wno-deprecated-declarations'] : [], '-ltbb', '-lstdc++', '-lm',
      ],
    )
  endif
endforeach

ispc = find_program('ispc', meson.project_source_root() / '.deps/ispc/bin/ispc', required: false)
openmp = dependency('openmp', required: false)
if ispc.found() and openmp.found() and host_machine.cpu_family() == 'x86_64'
  foreach name, target : {'avx2': 'avx2-i32x16', 'avx512': 'avx512skx-i32x16'}
    code = custom_target(
      input: 'branching.ispc',
      output: name + '.o',
      depend_files: 'sizes.h',
      command: [ispc, '-O2', '--pic', '--wno-perf', '--target=' + target, '@INPUT@', '-o', '@OUTPUT@'],
    )
    bench += executable(
      'kport-bench-ispc-' + name, 'contender.c', 'host_memory.c', 'with_ispc.c', code,
      dependencies: [openmp, libm],
      kwargs: on_demand,
    )
  endforeach
endif

highway = dependency('libhwy-contrib', required: false)
foreach name, flags : highway.found() ? {'vqsort': [], 'vqsort-avx2': ['-DONLY_AVX2']} : {}
  bench += executable(
    'kport-bench-' + name, 'contender.c', 'host_memory.c', 'with_vqsort.cpp',
    c_args: '-Wno-unknown-pragmas',
    cpp_args: flags,
    dependencies: [highway.as_system(), dependency('libhwy').as_system(), libm],
    kwargs: on_demand,
  )
endforeach

bench += executable(
  'kport-bench-loop', 'contender.c', 'host_memory.c', 'with_plain_loop.c',
  c_args: ['-O3', '-Wno-unknown-pragmas', cc.get_supported_arguments('-march=native', '-mprefer-vector-width=512')],
  dependencies: libm,
  kwargs: on_demand,
)

opencl = dependency('OpenCL', required: false)
if opencl.found()
  bench += executable('kport-bench-opencl', 'contender.c', 'with_opencl.c', c_args: source_folder, dependencies: [opencl, tool_dep, libm])
endif

if nvcc.found()
  nvcc_ptx = custom_target(
    input: 'by_hand.cu',
    output: 'nvcc.ptx',
    depend_files: ['in_cuda.cu', 'branching.h', 'sizes.h'],
    command: [nvcc, '-ptx', '-arch=sm_75', '@INPUT@', '-o', '@OUTPUT@'],
  )
  # Machine code for the usual cards, since a driver refuses PTX from a newer toolkit.
  cards = []
  foreach card : ['75', '80', '90']
    cards += '-gencode=arch=compute_@0@,code=[sm_@0@,compute_@0@]'.format(card)
  endforeach
  foreach name, source : {'cub': 'with_cub.cu', 'real-nvcc': 'real/with_nvcc.cu'}
    gpu_bench += custom_target(
      'kport-bench-' + name,
      input: ['contender.c', source],
      output: 'kport-bench-' + name,
      depend_files: ['contender.h', 'on_card.cuh', 'real/helpers.h', 'real/in_cuda.cu', 'real/works.h'],
      command: [nvcc, '-O3', '-D_GNU_SOURCE', '--threads=0', cards, '@INPUT@', '-o', '@OUTPUT@'],
    )
  endforeach
  # nvcc states its own PTX version, which older drivers refuse though this code needs nothing new.
  by_hand_ptx = custom_target(input: nvcc_ptx, output: 'by_hand.ptx', command: ['sed', 's/^.version .*/.version 7.0/', '@INPUT@'], capture: true)
  bench_blob = custom_target('kernels.kpb', input: 'kernels.c', output: 'kernels.kpb', command: compile_kernels['command'], depfile: 'kernels.kpb.d')
  packed = []
  foreach kernel : ['empty', 'saxpy', 'triad', 'stencil']
    packed += ['--kernel', kernel, by_hand_ptx]
  endforeach
  bench += [
    custom_target(output: 'by_hand.kpb', build_by_default: true, command: [kport_cli, 'pack', '-o', '@OUTPUT@', '--into', bench_blob, packed]),
    executable(
      'kport-bench-cuda', 'contender.c', 'with_cuda.c',
      c_args: ['-isystem', cuda_files / 'include'],
      link_args: ['-L' + cuda_files / 'lib/stubs', '-lcuda'],
      dependencies: [tool_dep, libm],
    ),
  ]
endif

if is_variable('python_core')
  configure_file(
    input: 'with_python.in',
    output: 'kport-bench-python',
    configuration: {'build': meson.project_build_root(), 'source': meson.project_source_root()},
  )
  bench += python_core
endif

# These are counts, so they can be tests too.
traffic = executable('traffic', 'gpu_code/traffic.c', include_directories: test_include, dependencies: system + [kport_algorithms_dep, cmocka])
foreach name, env : {'cuda': devices['cuda'], 'hip': runs['hip with warps of 64']}
  # How often a look-back polls depends on the order of the blocks, and some orders use under 90% of the sectors.
  test('traffic on ' + name, traffic, env: test_env + env + {'KPORT_SIM_SEED': '1'}, protocol: 'tap', suite: 'runtime', timeout: 600)
endforeach

alias_target('bench', bench, plugins)
alias_target('gpu-bench', gpu_bench)
