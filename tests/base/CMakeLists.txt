stowage_test(base stowage_base rapidcheck)
