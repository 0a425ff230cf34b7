python_runs = {
  'Python, compiling': ['compiling', devices['pthreads']],
  'Python, lifetimes': ['lifetimes', devices['pthreads']],
}
# Intel's runtime needs a newer C++ library than the system's, which NumPy would load first.
preloads = {'intel': {'LD_PRELOAD': meson.project_source_root() / '.deps/intel/lib/libstdc++.so.6'}}
foreach name : ['pthreads', 'omp', 'cuda', 'hip', 'pocl', 'intel']
  topics = ['arrays', 'layouts', 'failures'] + (name in ['cuda', 'hip'] ? ['streams'] : [])
  foreach topic : topics
    python_runs += {f'Python, @topic@ on @name@': [topic, devices.get(name, {}) + preloads.get(name, {})]}
  endforeach
endforeach

foreach name, run : python_runs
  suites = ['python'] + (name in ['Python, arrays on pthreads', 'Python, failures on pthreads'] ? ['quick'] : [])
  suites += name.endswith('on omp') or name.endswith('on intel') ? ['long'] : []
  if not is_variable('python_core')
    absent += {name: {'reason': 'it needs the headers of Python', 'suite': suites}}
  elif 'KPORT_BACKEND' not in run[1]
    absent += {name: {'reason': 'that runtime is not installed', 'suite': suites}}
  else
    pytest_runs += {name: {
      'file': files('test_' + run[0] + '.py'),
      'env': run[1] + {'PYTHONPATH': meson.project_build_root() / 'src/python'},
      'depends': [python_core, usual_tools],
      'suite': suites,
    }}
  endif
endforeach
