# ./dev makes this environment, with NumPy and the other libraries that the tests use.
test_python = find_program(meson.project_source_root() / '.deps/python/bin/python', required: false)
python_runs = {
  'Python: compiling': ['test_compiling', devices['pthreads']],
  'Python: lifetimes': ['test_lifetimes', devices['pthreads']],
}
# Intel's runtime needs a newer C++ library than the system's, which NumPy would load first.
preloads = {'intel': {'LD_PRELOAD': meson.project_source_root() / '.deps/intel/lib/libstdc++.so.6'}}
foreach name : ['pthreads', 'omp', 'cuda', 'hip', 'pocl', 'intel']
  topics = ['arrays', 'layouts', 'failures'] + (name in ['cuda', 'hip'] ? ['streams'] : [])
  foreach topic : name in devices ? topics : []
    python_runs += {f'Python: @topic@ on @name@': ['test_' + topic, devices[name] + preloads.get(name, {})]}
  endforeach
endforeach

foreach name, run : python_runs
  if not test_python.found() or not is_variable('python_core')
    test(name + ' needs .deps/python and the headers of Python', find_program('sh'), args: ['-c', 'exit 77'], suite: 'python')
    continue
  endif
  test(
    name, test_python,
    args: ['-B', files('../tools/support.py'), run[0]],
    env: test_env + run[1] + {
      'KPORT_BUILD': meson.project_build_root(),
      'PYTHONPATH': meson.project_build_root() / 'src/python:' + meson.current_source_dir(),
    },
    protocol: 'tap',
    suite: name.endswith('on omp') or name.endswith('on intel') ? 'long' : 'python',
    timeout: 600,
  )
endforeach
