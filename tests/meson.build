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

# The subfolders add to these two tables, which become tests at the end of this file.
# What this build cannot run, by name, with its `reason` and its `suite`.
absent = {}
# Runs of pytest, by name, with their `file` and their `suite`, and perhaps `args`, `env` and `depends`.
pytest_runs = {}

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
    absent += {runtime: {'reason': 'it is not installed, for which ./dev needs micromamba', 'suite': ['conformance', 'quick']}}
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
foreach mode : is_native and not is_sanitized ? ['strict', 'usm', 'bare'] : []
  if 'pocl' in devices and is_variable('opencl_layer')
    runs += {'pocl made ' + mode: devices['pocl'] + {'OPENCL_LAYERS': opencl_layer.full_path(), 'KPORT_TEST_LAYER': mode} + (mode == 'usm' ? general : {})}
  else
    absent += {'pocl made ' + mode: {'reason': 'it needs PoCL and the headers of OpenCL', 'suite': 'conformance'}}
  endif
endforeach

# An interpreter is slow, so the builds share out its runs. The two GPU plugins have nearly all their code in common.
left_to_long = {
  'none': ['second cuda device, traced', 'hip with warps of 64, general entries'],
  'thread': ['second cuda device, traced', 'cuda', 'hip'],
}.get(get_option('b_sanitize'), ['cuda', 'hip'])

in_ci_if_native = is_native ? 'conformance' : 'long'

foreach name, env : runs
  options = {'env': test_env + env, 'protocol': 'tap', 'timeout': 900}
  is_quick = name in ['pthreads', 'omp', 'cuda', 'hip', 'hip with warps of 64', 'pocl', 'intel']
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
foreach card : is_native and not is_sanitized ? cards : []
  env = card.startswith('sm_') ? devices['cuda'] + {'KPORT_SIM_CUDA': card} : devices['hip'] + {'KPORT_SIM_HIP': card}
  foreach name, entries : {card: {}, card + ', general entries': general}
    if get_option('targets') == 'default'
      test(name, selftest, args: '--tap', suite: 'long', env: test_env + env + entries, protocol: 'tap', timeout: 900)
    else
      absent += {name: {'reason': 'it needs a build with -Dtargets=default', 'suite': 'long'}}
    endif
  endforeach
endforeach

subdir('check')
subdir('unit')
subdir('released')
if not is_sanitized
  subdir('net')
endif
if is_native
  subdir('runtime')
endif
if get_option('b_sanitize').contains('address') and cc.get_id() == 'clang'
  subdir('fuzz')
endif
if llvm_config.found()
  subdir('passes')
endif
if is_native and not is_sanitized
  subdir('bench')
  # What most files of tests/tools run. The others need the whole build.
  # A test that depended on the libraries themselves would have their folders in its LD_LIBRARY_PATH.
  usual_tools = custom_target(
    output: 'usual-tools',
    command: ['touch', '@OUTPUT@'],
    depends: [kport_cli, plugins, simulated_drivers, kernel_runners, compare_bodies] + (get_option('kportcc') == '' ? [kportcc] : []),
  )
  subdir('python')
  foreach name : [
    # The slowest come first, so that the cores finish together.
    'bundle', 'net', 'together', 'cuda', 'differential', 'images', 'examples', 'install', 'barriers', 'vectors', 'ordinary', 'quirks', 'builds', 'compiler', 'cpp',
    'blobs', 'checking', 'count', 'debugging', 'defined', 'devices', 'dist', 'growth', 'guest', 'host_types', 'layers', 'manual', 'names', 'process',
    'released', 'simulation', 'sources', 'tutorial', 'vendors',
  ]
    suites = ['tools'] + (name in ['compiler', 'net', 'ordinary', 'layers'] ? ['quick'] : [])
    # With every target built in, the programs would be too large for a bundle. The long run brings its own.
    suites += name == 'bundle' and get_option('targets') == 'default' ? ['long'] : []
    pytest_runs += {name: {'file': files(f'tools/test_@name@.py'), 'suite': suites, 'depends': usual_tools}}
  endforeach
  foreach name, run : {
    '60 programs of Csmith, against gcc': {'file': files('tools/test_differential.py'), 'env': {'KPORT_FIRST_SEED': '100', 'KPORT_PROGRAMS': '60'}},
    '500 kernels, split and on fibers': {'file': files('tools/test_barriers.py'), 'args': ['-k', 'generated'], 'env': {'KPORT_GENERATED_KERNELS': '500'}},
  }
    pytest_runs += {name: run + {'suite': 'long'}}
  endforeach
endif

pytest = find_program(meson.project_source_root() / '.deps/python/bin/pytest', required: false)
pytest_env = {'KPORT_BUILD': meson.project_build_root(), 'PYTHONPYCACHEPREFIX': meson.current_build_dir() / 'pycache'}
foreach name, run : pytest_runs
  if pytest.found()
    test(
      name, pytest,
      args: ['-q', run['file'], run.get('args', []), '--junitxml=' + meson.project_build_root() / 'meson-logs' / name.underscorify() + '.xml'],
      env: test_env + pytest_env + run.get('env', {}),
      depends: run.get('depends', []),
      suite: run['suite'],
      timeout: 1200,
    )
  else
    absent += {name: {'reason': 'it needs pytest, which ./dev test installs', 'suite': run['suite']}}
  endif
endforeach

foreach name, test : absent
  test(name, find_program('sh'), args: ['-c', 'echo 1..1; echo "ok 1 # SKIP $0"', test['reason']], protocol: 'tap', suite: test['suite'])
endforeach
