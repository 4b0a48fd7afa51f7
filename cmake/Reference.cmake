# The `docs` target: the API reference, in docs/html of the build folder.

find_program(TOPICCOMMENT_DOXYGEN doxygen)
if(TOPICCOMMENT_DOXYGEN)
  add_custom_target(
    docs
    COMMAND ${CMAKE_COMMAND} -E env OUTPUT=${PROJECT_BINARY_DIR}/docs VERSION=${PROJECT_VERSION}
            ${TOPICCOMMENT_DOXYGEN} docs/reference/Doxyfile
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Writing ${PROJECT_BINARY_DIR}/docs/html/index.html"
    VERBATIM)
else()
  add_custom_target(
    docs
    COMMAND ${CMAKE_COMMAND} -E echo "Install doxygen, and run CMake again."
    COMMAND ${CMAKE_COMMAND} -E false
    VERBATIM)
endif()
