/** Values for one reader, who waits for each. */
export class Queue<T> {
  readonly #values: T[] = [];
  #failure: Error | undefined;
  #wake = () => {};

  put(value: T): void {
    this.#values.push(value);
    this.#wake();
  }

  /** The reader gets the first failure, once it has had the values before it. */
  fail(failure: Error): void {
    this.#failure ??= failure;
    this.#wake();
  }

  async take(): Promise<T> {
    while (this.#values.length === 0) {
      if (this.#failure) throw this.#failure;
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    return this.#values.shift() as T;
  }
}
