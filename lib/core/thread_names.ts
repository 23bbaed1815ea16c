// A second thread runs the same script as the first. Its name says what it is to do.
export const READER_THREAD: string = "xmarks-reader";
export const SCAN_THREAD: string = "xmarks-scanner";
