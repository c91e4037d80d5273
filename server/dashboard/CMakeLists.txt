# Bundles the page, and embeds it in the library gpugraph_dashboard. All output is in the build tree.
find_program(GPUGRAPH_NPM npm DOC "npm, which builds the dashboard. OFF leaves it out")
if(NOT GPUGRAPH_NPM)
  message(STATUS "gpugraph: no npm, so the dashboard is left out. The HTTP API works without it")
  add_library(gpugraph_dashboard INTERFACE)
  return()
endif()

set(source ${CMAKE_CURRENT_SOURCE_DIR})
set(output ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT installed.stamp
  DEPENDS package.json package-lock.json
  COMMAND ${CMAKE_COMMAND} -E copy ${source}/package.json ${source}/package-lock.json .
  COMMAND ${GPUGRAPH_NPM} ci --prefer-offline --omit=dev --ignore-scripts --no-audit --no-fund
    --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E touch installed.stamp
  COMMENT "Installing the dashboard's packages")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
add_custom_command(OUTPUT dashboard.js dashboard.css
  DEPENDS ${output}/installed.stamp tsconfig.json ${sources}
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${output}/node_modules node_modules/.bin/esbuild
    dashboard=${source}/src/main.tsx dashboard=${source}/src/styles/dashboard.css
    --bundle --minify --format=esm --outdir=. --log-level=warning
  COMMENT "Bundling the dashboard")

configure_file(page.s.in page.s @ONLY)
add_library(gpugraph_dashboard STATIC ${output}/page.s ${output}/dashboard.js)
set_source_files_properties(${output}/page.s PROPERTIES OBJECT_DEPENDS ${output}/dashboard.js)
target_compile_definitions(gpugraph_dashboard INTERFACE GPUGRAPH_DASHBOARD)
