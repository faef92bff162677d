package opencv

// LoadDNN is what [Load] does where OpenVINO is not installed.
var LoadDNN = loadDNN
