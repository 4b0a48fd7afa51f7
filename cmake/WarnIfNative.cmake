# CPack reads this each time it runs.

if(CPACK_TOPICCOMMENT_NATIVE AND CPACK_INSTALL_CMAKE_PROJECTS)
  message(WARNING "This program was built for this processor only, and may crash on another. "
                  "To share a package, configure with -DTOPICCOMMENT_NATIVE=OFF.")
endif()
