# What a wheel takes beside python/halocell: the extension and the library in the package, and the program on the PATH.

# A wheel cannot hold the links that give a library its several names.
set_property(TARGET halocell_api PROPERTY VERSION)
set_property(TARGET halocell_api PROPERTY SOVERSION)
set_target_properties(halocell_python PROPERTIES INSTALL_RPATH $ORIGIN)
# Libraries from a site's modules or conda are then found with no module loaded.
set_target_properties(halocell halocell_api halocell_python PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS halocell_python halocell_api LIBRARY DESTINATION halocell)
install(TARGETS halocell RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
