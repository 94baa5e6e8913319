acrender_tests(faults LINK acrender::gates acrender::import acrender::render acrender::backends z LABELS driver)
add_dependencies(faults_tests acrender)
