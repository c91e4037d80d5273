// The dashboard's entry point.
import {render} from 'preact';
import {App} from './app';

render(<App />, document.body);
