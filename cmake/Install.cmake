# The install components `library` and `manual`; cli/ adds `program`. No installed file holds the
# prefix, so the tree may be moved.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/topiccomment)
configure_file(cmake/topiccommentConfig.cmake.in topiccommentConfig.cmake @ONLY)
# A program written against one release works with every later one.
write_basic_package_version_file(topiccommentConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(DIRECTORY include/ TYPE INCLUDE COMPONENT library)
install(DIRECTORY kernels DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/topiccomment COMPONENT library
        PATTERN device EXCLUDE)
install(FILES cmake/Dependencies.cmake ${PROJECT_BINARY_DIR}/topiccommentConfig.cmake
              ${PROJECT_BINARY_DIR}/topiccommentConfigVersion.cmake
        DESTINATION ${package_dir} COMPONENT library)
foreach(name ${topiccomment_components})
  install(TARGETS topiccomment_${name} EXPORT topiccomment_${name} COMPONENT library)
  install(EXPORT topiccomment_${name} NAMESPACE topiccomment:: DESTINATION ${package_dir}
          COMPONENT library)
endforeach()
include(${CMAKE_CURRENT_LIST_DIR}/PkgConfig.cmake)

install(FILES LICENSE TYPE DOC COMPONENT library)
install(FILES README.md CHANGELOG.md TYPE DOC COMPONENT manual)
install(DIRECTORY docs examples TYPE DOC COMPONENT manual PATTERN CMakeLists.txt EXCLUDE
        PATTERN reference EXCLUDE PATTERN site EXCLUDE PATTERN course-output EXCLUDE)
