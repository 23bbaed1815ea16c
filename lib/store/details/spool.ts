export { Spool } from "../../core/spool.ts";
