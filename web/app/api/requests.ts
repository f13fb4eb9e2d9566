// Requests to the HTTP API. Paths are those under `/v1`.

import { Api, ApiError } from "../../pages/client.js";
import { explain as explainInLowerCase, save } from "../../pages/shared/dom.js";
import { capitalised } from "../../pages/shared/staff-words.js";
import { noteWrite } from "./cache";

class PageApi extends Api {
  /** Hears that the server no longer knows the caller. */
  onSignedOut?: () => void;

  override async request(method: string, path: string, body?: unknown, patienceMs?: number) {
    try {
      return await super.request(method, path, body, patienceMs);
    } catch (error) {
      if (error instanceof ApiError && error.status === 401) this.onSignedOut?.();
      throw error;
    } finally {
      // Even a failed write may have changed what the page has read.
      if (method !== "GET") noteWrite();
    }
  }
}

export const api = new PageApi();

/** One page of a list. */
export interface ListPage<Item> {
  items: Item[];
  next?: string | null;
}

export function get<Reply>(path: string): Promise<Reply> {
  return api.get(path);
}

/** Every item of a list, however many pages it has. */
export function list<Item>(path: string): Promise<Item[]> {
  return api.list(path);
}

export function post<Reply = unknown>(path: string, body?: unknown): Promise<Reply> {
  return api.post(path, body);
}

export function put<Reply = unknown>(path: string, body: unknown): Promise<Reply> {
  return api.put(path, body);
}

export async function remove(path: string) {
  await api.request("DELETE", path);
}

export const saveFile = save;

export async function download(path: string, fileName: string) {
  saveFile(await api.file(path), fileName);
}

/** An invoice, a credit note or a statement. */
export function downloadDocument(number: string) {
  return download(`/invoices/${segment(number)}/pdf`, `${number}.pdf`);
}

/** An id as one part of a path. */
export function segment(id: string | number) {
  return encodeURIComponent(id);
}

/** What to tell a person of a failure. */
export function explain(error: unknown) {
  return capitalised(explainInLowerCase(error));
}
