/** An empty example stays empty, where the page would show it as a string in quotes. */
const emptyExamples = () => ({
  afterLoad(system) {
    const sample = system.fn.getSampleSchema;
    this.fn.getSampleSchema = (schema, type, options, example) =>
      example === "" ? "" : sample(schema, type, options, example);
  },
});

// With no validator, the page sends the document to no outside host.
globalThis.SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#docs",
  validatorUrl: null,
  plugins: [emptyExamples],
});
