stowage_test(live stowage_live stowage_test_support kube_test_server)
if(STOWAGE_SANITIZE)
  target_compile_definitions(live_test PRIVATE STOWAGE_SANITIZED)
endif()
