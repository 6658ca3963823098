// Runs off the page's thread, after the bindings that define `wasm_bindgen`.

self.onmessage = ({ data: { module, figure, values } }) => {
  wasm_bindgen.initSync({ module });
  self.postMessage(wasm_bindgen.draw(figure, JSON.stringify(values)));
};
