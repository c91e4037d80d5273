# The packages gpugraph and libgpugraph-dev, which CPack makes.

# Only a package manager may write in /etc, as it keeps the operator's changes.
install(FILES deploy/systemd/gpugraphd.yaml DESTINATION /etc/gpugraph
  COMPONENT settings EXCLUDE_FROM_ALL)

block()
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "gpugraph maintainers")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "builds, runs and explains CUDA graphs")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_COMPONENTS_ALL programs settings client)
  set(CPACK_COMPONENT_PROGRAMS_GROUP main)
  set(CPACK_COMPONENT_SETTINGS_GROUP main)
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

  set(CPACK_DEBIAN_MAIN_PACKAGE_NAME gpugraph)
  set(CPACK_DEBIAN_MAIN_DESCRIPTION "The daemon gpugraphd, its systemd unit, and the command gpugraph.")
  set(CPACK_DEBIAN_MAIN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS fonts-liberation2)
  file(GLOB CPACK_DEBIAN_MAIN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/*)

  set(CPACK_DEBIAN_CLIENT_PACKAGE_NAME libgpugraph-dev)
  set(CPACK_DEBIAN_CLIENT_DESCRIPTION "The C++ client: static libraries, headers and a CMake package.")
  set(CPACK_DEBIAN_CLIENT_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_CLIENT_PACKAGE_DEPENDS
    "libabsl-dev, libgrpc++-dev, libprotobuf-dev, protobuf-compiler-grpc")
  set(CPACK_DEBIAN_CLIENT_PACKAGE_RECOMMENDS libyaml-cpp-dev)
  include(CPack)
endblock()
