# libFuzzer writes what it finds into the first folder, and takes its first inputs from the others.
corpus = meson.current_build_dir() / 'corpus'
run_fuzzer = ['-c', 'mkdir -p "$2" && "$0" -seed=1 -max_len=2048 -timeout=20 "$@"']

fuzzed_core = static_library('core', core_sources, blob_sources, include_directories: own_include, c_args: '-fsanitize=fuzzer')

foreach name : ['blob', 'selector', 'workdiv']
  fuzzer = executable(
    name, name + '.c',
    link_whole: fuzzed_core,
    include_directories: own_include,
    dependencies: system,
    c_args: '-fsanitize=fuzzer',
    link_args: '-fsanitize=fuzzer',
  )
  foreach suite, length : {'fuzz': '-runs=150000', 'long': '-max_total_time=600'}
    test(
      ' '.join([suite, 'fuzzing of', name]), find_program('sh'),
      args: run_fuzzer + [fuzzer, length, corpus / suite / name, '-seed_inputs=' + blobs['seed'].full_path()],
      depends: blobs['seed'],
      env: test_env,
      suite: suite,
      timeout: 900,
    )
  endforeach
endforeach
