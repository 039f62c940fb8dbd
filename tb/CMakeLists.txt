if(MXTC_TESTS)
  find_package(GTest REQUIRED)
  include(GoogleTest)

  # ctest gives each test its own process, which SystemC needs: it elaborates only once.
  file(GLOB sources CONFIGURE_DEPENDS support/*.cpp unit/*.cpp)
  add_executable(mxtc_tests ${sources})
  target_include_directories(mxtc_tests PRIVATE .)
  target_compile_options(mxtc_tests PRIVATE -O1)
  target_link_libraries(mxtc_tests PRIVATE mxtc_all GTest::gmock)
  gtest_discover_tests(mxtc_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endif()
