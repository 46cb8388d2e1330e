stowage_test(cel stowage_dra)
