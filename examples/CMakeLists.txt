add_subdirectory(jacobi)
