machine_sources = files('../../plugins/cpu/affinity.c', '../../plugins/cpu/ranks.c', '../../plugins/cpu/workers.c', '../../plugins/pthreads/placement.c')
units = {
  'blob': blob_sources,
  'selector': files('../../src/core/base/error.c', '../../src/core/device/selector.c'),
}
if hwloc.found()
  made_up = files('../../plugins/cpu/affinity.c', 'made_up_places.c')
  units += {
    'boards': made_up + pool_sources,
    'cpu_memory': machine_sources + pool_sources + files('../../plugins/cpu/memory.c', '../../plugins/cpu/pattern.c'),
    'machine': machine_sources + pool_sources + level_sources,
    'pool': machine_sources + pool_sources + files('../../plugins/cpu/schedule.c'),
  }
  if get_option('b_sanitize') == 'thread'
    planted = executable('planted-race', 'planted_race.c', machine_sources, pool_sources, include_directories: own_include, dependencies: system + hwloc)
    test('a planted race is caught', find_program('sh'), args: ['-c', '"$0" 2>&1 | grep -q "data race.* in race"', planted], suite: 'unit')
  elif is_native and not is_sanitized
    watched = static_library('watched-pool', pool_sources, c_args: '-fsanitize=thread', include_directories: own_include, dependencies: hwloc)
    counter = executable('cache-lines', 'cache_lines.c', made_up, link_with: watched, include_directories: test_include, dependencies: system + [cmocka, hwloc])
    test('cache lines', counter, env: test_env, protocol: 'tap', suite: 'unit', timeout: 300)
  endif
endif

foreach name, sources : units
  program = executable(name, name + '.c', sources, include_directories: test_include, dependencies: system + [cmocka, hwloc])
  test(name, program, env: test_env, protocol: 'tap', suite: ['unit', 'quick'], timeout: 300)
endforeach
