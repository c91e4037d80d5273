# The package, on Debian's protobuf and grpcio, and on the current ones that .ci/run installs.
set(debian /usr/bin/python3)
set(current ${PROJECT_SOURCE_DIR}/build/python/bin/python)
foreach(versions IN ITEMS debian current)
  add_test(NAME python.${versions}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/wheel_test.sh ${${versions}} $<TARGET_FILE_DIR:gpugraphd>)
  set_tests_properties(python.${versions} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()
