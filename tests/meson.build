nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', meson.project_source_root() / '.deps/cuda/bin/nvcc', required: false)
cuda_folder = nvcc.found() ? fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout().strip())) : ''
cuda_files = cuda_folder / 'targets' / build_machine.cpu_family() + '-linux'
is_sanitized = get_option('b_sanitize') != 'none'
test_include = [own_include, include_directories('.')]

test_env = {
  'CMOCKA_MESSAGE_OUTPUT': 'TAP',
  'ASAN_OPTIONS': 'allocator_may_return_null=1',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  # Archer tells TSan what OpenMP orders. libomp itself is not instrumented, and leaves threads unjoined.
  'TSAN_OPTIONS': 'halt_on_error=1:report_thread_leaks=0:allocator_may_return_null=1:ignore_noninstrumented_modules=1',
  'OMP_TOOL_LIBRARIES': get_option('b_sanitize') == 'thread' ? '/usr/lib/llvm-22/lib/libarcher.so' : '',
  'XDG_CACHE_HOME': meson.current_build_dir() / 'cache',
  'POCL_CACHE_DIR': meson.current_build_dir() / 'pocl-cache',
}
# A sanitizer ends the process at the way in which some OpenCL drivers load their libraries.
test_env += is_sanitized ? {'OCL_ICD_VENDORS': meson.current_build_dir() / 'no-vendors'} : {}

devices = {
  'pthreads': {'KPORT_BACKEND': 'pthreads'},
  'omp': {'KPORT_BACKEND': 'omp'},
}
runs = {'pthreads, crowded': devices['pthreads'] + {'KPORT_THREADS': '7'}}

# Under an emulator only the CPU backends run.
is_native = not meson.is_cross_build()
if is_native
  subdir('sim')
  devices += {
    'cuda': {'KPORT_BACKEND': 'cuda', 'LD_LIBRARY_PATH': sim_folder},
    'hip': {'KPORT_BACKEND': 'hip', 'LD_LIBRARY_PATH': sim_folder},
  }
  runs += {
    'hip with warps of 64': devices['hip'] + {'KPORT_BACKEND': 'hip:1'},
    'second cuda device, traced': devices['cuda'] + {'KPORT_BACKEND': 'cuda:1', 'KPORT_TRACE': '/dev/null'},
  }
endif

# These runtimes are not instrumented, and bring a C++ library that the sanitizers' own would hide.
foreach runtime : is_native and not is_sanitized ? ['pocl', 'intel'] : []
  vendors = meson.project_source_root() / '.deps' / runtime / 'etc/OpenCL/vendors'
  if fs.is_dir(vendors)
    devices += {runtime: {'KPORT_BACKEND': 'opencl', 'OCL_ICD_VENDORS': vendors}}
  else
    test(runtime + ' is not installed', find_program('sh'), args: ['-c', 'exit 77'], suite: 'conformance')
  endif
endforeach

general = {'KPORT_GENERAL_ENTRIES': '1'}
runs += devices
if is_native and not is_sanitized
  runs += {
    'cuda, general entries': devices['cuda'] + general,
    'hip with warps of 64, general entries': runs['hip with warps of 64'] + general,
    'hip of ROCm 5, general entries': devices['hip'] + general + {'LD_LIBRARY_PATH': sim_folder / 'old'},
    'omp with one thread': devices['omp'] + {'OMP_NUM_THREADS': '1'},
    'omp with a limit of one': devices['omp'] + {'OMP_THREAD_LIMIT': '1', 'KPORT_THREADS': '4'},
  }
  # The plain run has the CPU's own level. A cap above that level changes nothing.
  foreach level : host_machine.cpu_family() == 'x86_64' ? ['x86-64', 'x86-64-v3'] : []
    runs += {'pthreads at ' + level: devices['pthreads'] + {'KPORT_CPU_LEVEL': level}}
  endforeach
endif
foreach mode : 'pocl' in devices and is_variable('opencl_layer') ? ['strict', 'usm', 'bare'] : []
  runs += {'pocl made ' + mode: devices['pocl'] + {'OPENCL_LAYERS': opencl_layer.full_path(), 'KPORT_TEST_LAYER': mode} + (mode == 'usm' ? general : {})}
endforeach

# An interpreter is slow, so the builds share out its runs. The two GPU plugins have nearly all their code in common.
left_to_long = {
  'none': ['second cuda device, traced', 'hip with warps of 64, general entries'],
  'thread': ['second cuda device, traced', 'cuda', 'hip'],
}.get(get_option('b_sanitize'), ['cuda', 'hip'])

in_ci_if_native = is_native ? 'conformance' : 'long'

foreach name, env : runs
  options = {'env': test_env + env, 'protocol': 'tap', 'timeout': 900}
  is_quick = name in ['pthreads', 'omp', 'cuda', 'hip with warps of 64', 'intel']
  suites = is_quick ? ['conformance', 'quick'] : [in_ci_if_native]
  test(name, selftest, args: '--tap', suite: name in left_to_long ? ['long'] : suites, kwargs: options)
  if name in ['pthreads', 'omp']
    test(name + ' on fibers', selftest_on_fibers, args: '--tap', suite: in_ci_if_native, kwargs: options)
  endif
  if name == 'pthreads'
    test(name + ', in C++', selftest_in_cpp, args: '--tap', suite: in_ci_if_native, kwargs: options)
    is_slow = not is_native or get_option('b_sanitize') == 'thread'
    test(name + ', checked', selftest_on_fibers, args: '--tap', suite: is_slow ? 'long' : 'conformance', kwargs: options + {'env': test_env + env + {'KPORT_CHECK': '1'}})
  endif
  if name in devices and is_native and not is_sanitized
    # The largest arrays take gigabytes, so these run one at a time.
    test(name + ', long', selftest, args: ['--tap', '--long'], suite: 'long', is_parallel: false, kwargs: options + {'timeout': 3000})
  endif
endforeach

# One card for each default image, and the ends of the range that the PTX serves.
cards = ['sm_70', 'sm_120', 'gfx906', 'gfx908', 'gfx90a', 'gfx942', 'gfx950', 'gfx1030', 'gfx1100', 'gfx1151', 'gfx1200', 'gfx1201']
foreach card : is_native and not is_sanitized and get_option('targets') == 'default' ? cards : []
  env = card.startswith('sm_') ? devices['cuda'] + {'KPORT_SIM_CUDA': card} : devices['hip'] + {'KPORT_SIM_HIP': card}
  foreach name, entries : {card: {}, card + ', general entries': general}
    test(name, selftest, args: '--tap', suite: 'long', env: test_env + env + entries, protocol: 'tap', timeout: 900)
  endforeach
endforeach

subdir('check')
subdir('unit')
subdir('released')
if not is_sanitized
  subdir('vectors')
endif
if is_native
  subdir('runtime')
endif
if get_option('b_sanitize').contains('address') and cc.get_id() == 'clang'
  subdir('fuzz')
endif
if is_native and not is_sanitized
  subdir('bench')
  subdir('python')
  # With every target built in, the programs would be too large for a bundle.
  bundle_test = get_option('targets') == 'default' ? [] : ['bundle']
  foreach name : bundle_test + [
    # The slowest come first, so that the cores finish together.
    'cuda', 'differential', 'images', 'examples', 'install', 'barriers', 'vectors', 'together', 'ordinary', 'quirks', 'builds', 'compiler', 'cpp',
    'blobs', 'checking', 'debugging', 'defined', 'devices', 'growth', 'guest', 'host_types', 'layers', 'manual', 'names', 'process', 'released', 'runtimes', 'simulation', 'sources', 'tutorial', 'vendors',
  ]
    test(
      name, find_program('python3'),
      args: ['-B', files('tools/support.py'), 'test_' + name],
      env: test_env + {'KPORT_BUILD': meson.project_build_root()},
      protocol: 'tap',
      suite: 'tools',
      timeout: 900,
    )
  endforeach
  foreach name, chosen : {
    'builds from the tarball': {'args': ['test_builds', 'tarball'], 'env': {'KPORT_LONG_TESTS': '1'}},
    'builds as a subproject': {'args': ['test_builds', 'git_url'], 'env': {'KPORT_LONG_TESTS': '1'}},
    'pip, the wheels and the tarball': {'args': ['test_dist'], 'env': {}},
    'all of the images': {'args': ['test_images', 'built_in'], 'env': {'KPORT_LONG_TESTS': '1'}},
    'CUDA on every device': {'args': ['test_cuda', 'AgainstNvcc'], 'env': {'KPORT_LONG_TESTS': '1'}},
    'examples through every entry': {'args': ['test_examples'], 'env': {'KPORT_LONG_TESTS': '1'}},
    'the bundle': {'args': ['test_bundle'], 'env': {'KPORT_LONG_TESTS': '1'}},
    'more of Eigen': {'args': ['test_cpp', 'eigen'], 'env': {'KPORT_LONG_TESTS': '1'}},
    '60 programs of each kind, against gcc': {'args': ['test_differential'], 'env': {'KPORT_FIRST_SEED': '100', 'KPORT_PROGRAMS': '60', 'KPORT_LONG_TESTS': '1'}},
    '400 bodies, against plain C': {'args': ['test_vectors', 'generated'], 'env': {'KPORT_FIRST_SEED': '100', 'KPORT_PROGRAMS': '100'}},
    '500 kernels, split and on fibers': {'args': ['test_barriers', 'generated'], 'env': {'KPORT_GENERATED_KERNELS': '500'}},
  }
    test(
      name, find_program('python3'),
      args: ['-B', files('tools/support.py'), chosen['args']],
      env: test_env + {'KPORT_BUILD': meson.project_build_root()} + chosen['env'],
      protocol: 'tap',
      suite: 'long',
      timeout: 3600,
    )
  endforeach
endif
