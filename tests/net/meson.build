compare_vectors = executable('compare', 'compare.c', include_directories: test_include, dependencies: system + [kport_dep])

# test_vectors.py does the same for the machine that builds.
if not is_native
  bodies = custom_target(input: '../tools/bodies.py', output: 'bodies.c', command: [find_program('python3'), '@INPUT@', '0', '16'], capture: true)
  names = []
  foreach seed : range(16)
    names += (seed.is_odd() ? 'by_elements' : 'by_threads') + seed.to_string()
  endforeach
  blob = custom_target(
    input: bodies,
    output: 'bodies.kpb',
    command: compile_kernels['command'] + ['-w', '-ffp-contract=off', '--vectors=always'],
    depfile: 'bodies.d',
    build_by_default: true,
  )
  plain = custom_target(
    input: bodies,
    output: 'plain.so',
    command: [cc.cmd_array(), '-w', '-ffp-contract=off', '-shared', '-fPIC', '-I', meson.current_source_dir() / '../runtime/reference', '@INPUT@', '-o', '@OUTPUT@', '-lm'],
    build_by_default: true,
  )
  test('vectors', compare_vectors, args: [blob.full_path(), plain.full_path(), names], depends: [blob, plain], env: test_env + devices['pthreads'], protocol: 'tap', timeout: 600)
endif
