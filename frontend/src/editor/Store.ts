/** State that both React and the canvas can watch. */
export class Store<T extends object> {
  private listeners = new Set<() => void>();

  constructor(public state: T) {}

  set(patch: Partial<T>): void {
    this.state = { ...this.state, ...patch };
    this.listeners.forEach((listener) => listener());
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };
}
