// A worker thread runs the same script as the main thread, and its name tells it which job to do.
export const READER_THREAD: string = "xmarks-reader";
export const SCAN_THREAD: string = "xmarks-scanner";
