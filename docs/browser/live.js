// The live figures. This script only carries text: the controls' values go to the Rust code in a
// worker, and HTML comes back.

(() => {
  /** How long, in milliseconds, a picture that is out of date may hold up the next. */
  const PATIENCE = 500;

  let engine;

  /** The compiled module and the worker's address. Nothing is loaded until a control moves. */
  function loadEngine() {
    engine ??= new Promise((onload, onerror) => {
      const src = `${path_to_root}engine.js`;
      document.head.append(
        Object.assign(document.createElement("script"), { src, onload, onerror }),
      );
    }).then(async () => {
      const { script, module } = window.tuplewiseEngine;
      const bytes = Uint8Array.from(atob(module), (letter) => letter.charCodeAt(0));
      return {
        module: await WebAssembly.compile(bytes),
        address: URL.createObjectURL(new Blob([script], { type: "text/javascript" })),
      };
    });
    return engine;
  }

  class LiveFigure {
    #worker;
    #isDrawing = false;
    /** Whether a control has moved since the picture in hand was asked for. */
    #isOutOfDate = false;
    #timer;

    constructor(form) {
      this.form = form;
      this.figure = form.closest("figure");
      this.picture = this.figure.querySelector(".picture");
      form.addEventListener("submit", (event) => event.preventDefault());
      form.addEventListener("input", ({ target }) => {
        if (target.type === "range") showStop(target);
        this.#request();
      });
    }

    #request() {
      this.picture.ariaBusy = true;
      if (!this.#isDrawing) {
        this.#draw();
      } else if (!this.#isOutOfDate) {
        this.#isOutOfDate = true;
        this.#timer = setTimeout(() => this.#giveUp(), PATIENCE);
      }
    }

    async #draw() {
      this.#isDrawing = true;
      try {
        const { module, address } = await loadEngine();
        clearTimeout(this.#timer);
        this.#isOutOfDate = false;
        this.#worker ??= this.#start(address);
        const values = Object.fromEntries(new FormData(this.form));
        this.#worker.postMessage({ module, figure: this.figure.dataset.figure, values });
      } catch (error) {
        console.error(error);
        engine = undefined;
        this.#fail();
      }
    }

    #start(address) {
      const worker = new Worker(address);
      worker.onmessage = ({ data }) => this.#show(data);
      worker.onerror = () => this.#fail();
      return worker;
    }

    #stop() {
      this.#worker?.terminate();
      this.#worker = undefined;
    }

    /** Drops a long computation for a newer one. While the engine loads, there is none to drop. */
    #giveUp() {
      if (!this.#worker) return;
      this.#stop();
      this.#draw();
    }

    #show(html) {
      this.picture.innerHTML = html;
      this.#isDrawing = false;
      this.picture.ariaBusy = this.#isOutOfDate;
      if (this.#isOutOfDate) this.#draw();
    }

    #fail() {
      this.#stop();
      this.#isOutOfDate = false;
      this.#show('<p class="refusal" role="alert">This browser could not run the figure.</p>');
    }
  }

  /** A slider's value is a place among its stops. */
  function showStop(slider) {
    const stop = slider.dataset.stops.split(" ")[slider.value];
    slider.ariaValueText = stop;
    slider.closest("label").querySelector("output").value = stop;
  }

  for (const form of document.querySelectorAll("figure.live form")) new LiveFigure(form);
})();
