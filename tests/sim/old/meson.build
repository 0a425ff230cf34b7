shared_library('cuda', sim_sources, '../cuda.c', soversion: '1', c_args: sim_flags + ['-DSIM_OLD'], kwargs: cuda_options)
shared_library('amdhip64', sim_sources, '../hip.c', soversion: '5', c_args: sim_flags + ['-DSIM_OLD', '-DSIM_HIP'], kwargs: hip_options)
