# kportcc frees nothing. LLVM's library is not instrumented, and so would not undo what its headers poison.
# A finding must not end with status 1, which is that of a refusal.
compiler_env = test_env + {
  'ASAN_OPTIONS': 'detect_leaks=0:allow_user_poisoning=0:handle_segv=0:abort_on_error=1',
  'UBSAN_OPTIONS': test_env['UBSAN_OPTIONS'] + ':abort_on_error=1',
}
compiler_suites = is_sanitized ? ['compiler'] : ['compiler', 'quick']

lit = find_program(llvm['bindir'] / 'lit', required: false)
if lit.found()
  test(
    'passes', lit,
    args: ['-v', '-j1', meson.current_source_dir(), '--xunit-xml-output=' + meson.project_build_root() / 'meson-logs/passes.xml'],
    env: compiler_env + {'KPORT_BUILD': meson.project_build_root(), 'PYTHONDONTWRITEBYTECODE': '1'},
    depends: [kport_opt, own_kportcc],
    suite: compiler_suites,
    timeout: 1200,
  )
else
  absent += {'passes': {'reason': 'it needs LLVM\'s lit and FileCheck', 'suite': compiler_suites}}
endif

if is_sanitized
  # Only the compiler is this build's. What runs its kernels comes from the plain one, as in copy-kernels.
  env = compiler_env + {'KPORT_BUILD': meson.project_build_root() / '../main', 'KPORT_TESTED_COMPILER': own_kportcc.full_path()}
  foreach name, suite : {'compiler': [], 'cpp': [], 'sources': [], 'cuda': ['long'], 'together': ['long'], 'host_types': ['long']}
    file = files(f'../tools/test_@name@.py')
    pytest_runs += {name: {'file': file, 'env': env, 'suite': compiler_suites + suite, 'depends': own_kportcc}}
  endforeach
else
  foreach name, file : {'the form of the passes': 'test_form.py', 'the example of vectors': 'test_example.py', 'the places of the quirks': 'test_places.py'}
    pytest_runs += {name: {'file': files(file), 'suite': compiler_suites, 'depends': kport_opt}}
  endforeach
endif
