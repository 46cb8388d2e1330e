stowage_test(model stowage_model rapidcheck)
