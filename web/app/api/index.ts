export { ApiError, freshId } from "../../pages/client.js";
export * from "./actions";
export { isRefusal, showWrites } from "./cache";
export * from "./query";
export * from "./requests";
export * from "./session";
