#include <kport/cuda/dialect.hpp>
