# The Python package. pip builds a wheel from this; any other build leaves an importable package in
# its own python/ folder, for the tests.

if(NOT TARGET topiccomment_precompiled_first OR NOT TARGET topiccomment_cli)
  message(FATAL_ERROR "TOPICCOMMENT_PYTHON needs TOPICCOMMENT_PRECOMPILED and TOPICCOMMENT_CLI, "
                      "and neither TOPICCOMMENT_NATIVE nor a sanitizer.")
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(
  topiccomment_python NOMINSIZE NB_SUPPRESS_WARNINGS bindings/calls.cpp bindings/commenter.cpp
  bindings/models.cpp bindings/module.cpp bindings/records.cpp bindings/results.cpp bindings/vectors.cpp)
set(package ${CMAKE_CURRENT_BINARY_DIR}/topiccomment)
set_target_properties(topiccomment_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                                     UNITY_BUILD ON)
target_compile_definitions(topiccomment_python PRIVATE TOPICCOMMENT_VERSION="${PROJECT_VERSION}")
target_link_libraries(topiccomment_python PRIVATE ${topiccomment_own_library} topiccomment_own_flags)

if(NOT SKBUILD)
  file(MAKE_DIRECTORY ${package}/bin)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/topiccomment topiccomment/*.py*
       topiccomment/py.typed)
  foreach(name ${sources})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/topiccomment/${name} ${package}/${name} SYMBOLIC)
  endforeach()
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/bin/topiccomment ${package}/bin/topiccomment SYMBOLIC)
  return()
endif()

# The wheel carries the libraries that it needs. An RPATH, unlike a RUNPATH, also serves those that
# they need in turn, such as ICU for libxml2.
set_target_properties(topiccomment_python PROPERTIES INSTALL_RPATH $ORIGIN/lib)
set_target_properties(topiccomment_cli PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
set_target_properties(topiccomment_precompiled PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET topiccomment_python topiccomment_cli topiccomment_precompiled APPEND
             PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags)
install(TARGETS topiccomment_python DESTINATION topiccomment COMPONENT python)
install(TARGETS topiccomment_cli DESTINATION topiccomment/bin COMPONENT python)
install(TARGETS topiccomment_precompiled DESTINATION topiccomment/lib COMPONENT python)
install(CODE [[set(library "$<TARGET_FILE:topiccomment_precompiled>")]] COMPONENT python)
install(SCRIPT BundleLibraries.cmake COMPONENT python)
