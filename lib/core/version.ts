export const VERSION: string = "1.0.0";
