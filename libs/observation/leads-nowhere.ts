/** A link with such an address is a button, whose work a script does. */
export const leadsNowhere = /^\s*#(|#+|!|0|_|;|none|null|void|nogo|javascript.*)\s*$/;
