add_test(NAME Lint.RefusesIncludesAgainstTheArrows COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/arrows_test.sh)
