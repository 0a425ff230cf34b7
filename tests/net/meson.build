compare_bodies = executable(
  'compare', 'compare.c',
  include_directories: test_include,
  dependencies: system + [kport_dep, libm],
  export_dynamic: true,
  gnu_symbol_visibility: 'default',
)

# test_net.py does this, and more, for the machine that builds. The first seeds are bodies in C.
if not is_native
  bodies = custom_target(
    output: 'bodies.c',
    command: [find_program('python3'), meson.current_source_dir(), 'show', '0', '--programs', '16'],
    capture: true,
    build_always_stale: true,
  )
  names = []
  foreach seed : range(16)
    names += 'body' + seed.to_string()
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
  test('generated bodies', compare_bodies, args: [blob.full_path(), plain.full_path(), names], depends: [blob, plain], env: test_env + devices['pthreads'], protocol: 'tap', timeout: 600)
endif
