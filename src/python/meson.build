extension_sources = files(
  'algorithms.c', 'arguments.c', 'arrays.c', 'blobs.c', 'calls.c', 'dlpack.c', 'kernels.c', 'launches.c', 'module.c', 'pending.c',
  'queues.c', 'waits.c',
)
# One build serves every Python from 3.11 on.
python_headers = is_wheel ? python.dependency() : dependency('python3', version: '>=3.11', method: 'pkg-config', required: false)
if python_headers.found()
  subdir('kport')
endif
