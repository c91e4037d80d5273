unset(gpugraph_pch)
gpugraph_injected_library(gpugraph-pools ${CMAKE_DL_LIBS})
# Every process of the program loads it first, so it must not bring its own choice of C++ library.
target_compile_options(gpugraph-pools PRIVATE -fno-exceptions)
