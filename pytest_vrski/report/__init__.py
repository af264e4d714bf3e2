"""What is made from a recording: the trace viewer, generated code and Allure steps."""
